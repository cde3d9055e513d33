"""Run an experiment. The same command again resumes it, and a larger `trials` tops it up.

Each key takes a value, a list (a,b) or range(start,stop,step). Their product is the run's points.

  experiment   papers (default), first_click, fifty_fifty, games, density, click_map, positions,
               measure, no_guess, pattern, optimal, phase, exact, benchmark, or a YAML file of your own
  board        beginner, intermediate, expert, or WIDTHxHEIGHT/MINES
  mines        replaces the board's mine count, as does density (0.2 or 20%)
  convention   safe, opening, unprotected, relocate
  click        corner, edge, centre, r3c3, all
  solver       naive, safest, fast, best, chat, module:Class, exec:COMMAND; solver.NAME.PARAM is a parameter
  measure      module:function, your own function of a game; measure.NAME.PARAM likewise
  logic        single, subset, exact
  method       for no_guess: uniform, or repair for dense boards
  pattern      a view with / between rows, as in HHHHH/H121H, or a file
  unknown      for fifty_fifty and pattern: the other hidden cells
  budget       for optimal: the most nodes of a search, default 3e10
  trials       a count, or all: every layout once (up to exhaustive_limit, 2e9; first_click
               goes to 4e18 where a side is at most 9)
  precision    stop a point once its 95% interval's half-width is below this
  decide       play solvers until one is shown better, or they are within this margin
  crossing     search for the density at which a rate has this value, in place of mines and density
  crossing_of  that rate: win_rate (default), no_guess_rate, or a name that the measure returns
  keep_rows    false stores no per-game rows
  seed, out    default 0, and outputs/EXPERIMENT
  cluster      local (default), auto, or HOST:PORT
  workers      the most to use, or to ask an autoscaler for; default one per CPU; 0 runs without Ray

examples:
  minesweep run
  minesweep run experiment=games board=expert,16x16/40 convention=safe,opening trials=1e5
  minesweep run experiment=first_click board=30x16 density='range(0.05,0.35,0.01)'
  minesweep run experiment=games solver=fast,best precision=0.005 trials=1e6
  minesweep run experiment=games board=expert solver=safest,fast decide=0.005
  minesweep run experiment=games board=8x8,16x16 solver=fast crossing=0.5
  minesweep run experiment=games board=4x4/3 trials=all
  minesweep run experiment=optimal board=5x5/4 click=all
  minesweep run --config-dir my_conf experiment=mine --dry-run
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--config-dir", "-cd", metavar="DIR", help="holds your own config groups")
    parser.add_argument("--config-name", "-cn", metavar="NAME", help="a primary config of your own")
    parser.add_argument("--cfg", action="store_true", help="print the resolved config, and stop")
    parser.add_argument("--dry-run", action="store_true", help="list the points and what is stored, and stop")
    parser.add_argument("-m", "--multirun", action="store_true", help="changes nothing: every run is a sweep")


def execute(args: argparse.Namespace) -> int:
    from minesweep.runs.execute.rehearsing import rehearsing
    from minesweep.runs.plan.compose import DEFAULT_EXPERIMENT
    from minesweep.runs.plan.config import resolve
    from minesweep.runs.plan.expand import expand
    from minesweep.runs.plan.overrides import Overrides

    arguments = [word for word in args.overrides if not (args.cfg and word == "job")]  # Hydra's `--cfg job`
    for option, value in (("--config-dir", args.config_dir), ("--config-name", args.config_name)):
        arguments += [option, value] if value else []
    config = resolve(Overrides.parse(arguments))
    with rehearsing(config.cluster, config.workers, config.resources):
        asked = expand(config)
    if args.cfg:
        print(config.to_yaml(private=True), end="")
        return 0

    from minesweep.cli.terminal import print_plan, print_results
    from minesweep.runs.order import Order
    from minesweep.runs.runner import carry_out
    from minesweep.runs.store.opening import existing_folder
    from minesweep.runs.versions import as_stored

    if args.dry_run:
        print_plan(as_stored(asked, config.out), existing_folder(config.out))
        return 0
    ending = carry_out(Order.of(config), asked)
    print_results(ending.folder, ending.asked, brief=config.experiment == DEFAULT_EXPERIMENT)
    if ending.error:
        raise ending.error
    return 1 if ending.interrupted else 0
