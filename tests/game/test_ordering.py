import cutcard


def test_hands_and_upcards_sort_in_the_games_order():
    by_hand = cutcard.simulate(rounds="20k", seed=1, detail=True).by_hand
    hands, shuffled = list(dict.fromkeys(by_hand["hand"])), by_hand.sample(frac=1, random_state=1)
    table = shuffled.pivot(index="hand", columns="upcard", values="ev")
    assert (list(table.index), "".join(table.columns)) == (hands, "23456789TA")
    assert list(shuffled.groupby("hand").ev.mean().index) == hands
    assert shuffled.sort_values(["hand", "upcard"]).index.is_monotonic_increasing
    assert (by_hand["hand"] + " v " + by_hand["upcard"])[0] == "hard 5 v 2"
    assert "".join(cutcard.audit("never-split").groupby("upcard").cost.sum().index)[-3:] == "9TA"
    chart = cutcard.chart()
    assert chart[::-1].sort_index().sort_index(axis=1).equals(chart)
    assert list(cutcard.dealer_outcomes().sort_index().index[-3:]) == ["T", "A", "all"]
