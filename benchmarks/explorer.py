"""Time the explorer's answers in the kernel, without a browser, and set them beside its targets."""

import statistics
import time

import cutcard


def median_seconds(change, values):
    seconds = []
    for value in values:
        start = time.process_time()
        change(value)
        seconds.append(time.process_time() - start)
    return statistics.median(seconds)


def setting(widget):
    return lambda value: setattr(widget, "value", value)


def main():
    flat = cutcard.explore()._page
    counter = cutcard.explore(strategy="hi-lo-i18", ramp="0:1,2:4,4:12", rounds="2M", seed=1)
    assert counter.result.rounds
    bets = counter._page.bets
    games = "6D H17 DAS", "2D H17", "8D S17 DAS LS RSA", "1D H17 6:5", "4D S17 DAS ENHC"
    rows = {
        "a cell": (0.2, lambda code: flat.plays[code].click(), ["S", "H", "Dh", "Rs", "Rh"]),
        "a bet": (0.2, setting(bets.sliders[2]), [2, 3, 5, 6, 7]),
        "the penetration": (0.2, setting(bets.penetration), [156, 187, 208, 250, 260]),
        "new rules": (0.5, setting(flat.rules_text), games),
        "Spanish 21 and Free Bet": (
            0.5,
            setting(flat.rules_text),
            ["spanish21", "freebet"],
        ),
    }
    for name, (target, change, values) in rows.items():
        print(f"{median_seconds(change, values):.2f} s of CPU (target {target} s): {name}")


if __name__ == "__main__":
    main()
