"""The game in plain Python: cards, rules, hands, payouts and the round."""
