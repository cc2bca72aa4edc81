"""What is reported about a run: its figures, their errors, its bets and its file.

A run, and its figures
    run, side_terms: the `Conditions` that were asked for, and the `Run` that came of them
    estimate: a figure that carries its error, which is how differences come out paired
    winnings, census: a tally's sums with the luck taken out, and by count alone
    pricing, side_figures, breakdowns: every figure of a run, of its side bet, and of its tables
    penetrations, cover_costs: the same shoes at a shallower cut, or with less cover
    precision: whether a run may stop
    priced, result: a run at its stakes: as the package sees it, and as users do

Bets
    ramp, pace, stakes: what is bet, and how fast
    wagers: the bet in each row of a tally
    bets: either set stakes or a search, for several strategies at once
    best_ramp, ramp_search, candidates, smoothing, objective: the search for the best ramp
    side_search: the stakes of a side bet to go with it

A bankroll's chances
    round_chain, trips: the order of a run's rounds, and what it makes of a trip
    ruin, goals: closed forms
    questions: a player's questions, in words

Several runs side by side
    differences, comparison: a comparison's rows, and its DataFrame
    factors, jobs, job_frame: what sets rows apart, and what pairs them
    measures, contrasts: what they are judged by, and the gaps between them

In words and tables
    conditions_text, tactics_text: what was played
    describing, count_table: one run
    job_tables, depth_tables: several

Files
    archive, stored, merging

For other commands
    log_reading, log_frames, log_files: from a transcript to a log
    crossings: the statistics of the search for indices
"""
