VALUE = "a folder with no __init__.py"
