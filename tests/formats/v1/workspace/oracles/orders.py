def derive(item, cents=None):
    return cents and cents / 100
