print("loading", __name__)
raise ValueError("as it loads")
