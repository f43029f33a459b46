WHERE = "before the standard library"
