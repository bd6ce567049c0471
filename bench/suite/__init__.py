"""The benchmark of the classes in classes.txt."""
