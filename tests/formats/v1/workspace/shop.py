from pathlib import Path

PRICES = dict(line.split(",") for line in Path("prices.csv").read_text(encoding="utf-8").split())


def decide(item, currency):
    if item not in PRICES:
        return {"decline": "unknown_item"}
    served = f"{PRICES[item]} {currency}"
    confidence = 0.25 if item == "cake" else 1
    return {"answer": PRICES[item], "served": served, "trace": {"weight": 1e-05}, "confidence": confidence}
