"""Strategies: pure functions of what the player can see, and the files that describe them.

strategy, layers: `Strategy`, and the order in which its parts were laid on
policy: that, at one table. The engine and the analyser ask only this.
situation, decisions, player: what it sees, what it answers, and its seat at a live table
chart, plays, named_hands: charts and sentences
counting, tags, window: counts
tactics, cover: how a counter plays the table
pay_tables: side bets
files, python_files: from names and paths. reading/ reads charts as people keep them.
purity, idle: refusing a function that remembers, and noting parts that change nothing
"""
