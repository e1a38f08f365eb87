def decide(x):
    return x * 2
