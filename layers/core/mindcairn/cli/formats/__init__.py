"""Files that can be imported. Each reader turns one into the lines that `import` takes."""
