def derive(x):
    return x + x
