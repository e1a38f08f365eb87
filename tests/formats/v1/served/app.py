def decide(x, verified_serving_enabled=False):
    if x < 0:
        return {"decline": "negative"}
    reply = {"answer": 2 * x, "served": f"It is {2 * x}.", "trace": {"family": "doubling"}}
    return reply | {"status": "verified"} if verified_serving_enabled is True else reply
