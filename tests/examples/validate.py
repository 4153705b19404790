"""Runs the validation cases, keeps their reports in one file, and judges them."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from validation_cases import CASES

ROOT = Path(__file__).resolve().parents[2]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/validate", description=__doc__)
    add = parser.add_argument
    add("only", nargs="*", metavar="TEXT", help="take only the commands that contain one of these")
    add("--small", action="store_true", help="leave out the cases that need a GPU")
    add("--results", type=Path, default=ROOT / "build/validation.json", help="the reports' file")
    add("--stored", action="store_true", help="run nothing: judge the reports in that file")
    add("--plots", type=Path, metavar="FOLDER", help="also draw the plots; needs Matplotlib")
    add("--bin", type=Path, default=ROOT / "build/bin", help="the folder of the examples")
    add("--jobs", type=int, default=1, help="runs at a time; all need about 35 GB of a GPU")
    add("--timeout", type=float, help="seconds after which a run counts as failed")
    add("--options", default="", help="for every run, such as --options='--precision f64'")
    arguments = parser.parse_args()
    arguments.cases = [
        case
        for case in CASES
        if any(text in case.command for text in arguments.only or [""])
        and not (arguments.small and case.large)
    ]
    if not arguments.cases:
        parser.error(f"no case is left that contains {' or '.join(arguments.only)}")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if arguments.stored and not arguments.results.is_file():
        parser.error(f"--stored: there is no file {arguments.results}")
    return arguments


def run(case, arguments):
    """The example's report, or one with only an `error`."""
    name, *options = f"{case.command} {arguments.options} --json".split()
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                [arguments.bin.resolve() / name, *options],
                cwd=folder,
                capture_output=True,
                text=True,
                timeout=arguments.timeout,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return {"error": str(error)}
    if done.returncode != 0:
        last_line = done.stderr.strip().rpartition("\n")[2]
        return {"error": f"exit status {done.returncode}: {last_line}"}
    # Seven digits halve the file, and are all that f32 has.
    report = json.loads(done.stdout, parse_float=lambda text: float(f"{float(text):.7g}"))
    return report | {"seconds": round(time.monotonic() - start, 1)}


def run_all(arguments):
    """Saves after each run, so that an interrupted validation keeps what it has."""
    reports = {}
    arguments.results.parent.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        running = {pool.submit(run, case, arguments): case.command for case in arguments.cases}
        for future in as_completed(running):
            reports[running[future]] = future.result()
            print(f"[{len(reports)}/{len(running)}] {running[future]}", file=sys.stderr)
            lines = (f"{json.dumps(key)}: {json.dumps(reports[key])}" for key in sorted(reports))
            arguments.results.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def judge(cases, reports):
    """Prints the table and returns the number of failures."""
    failures = 0
    for case in cases:
        report = reports.get(case.command, {"error": "no report"})
        if "error" in report:
            print(f"{case.command}\n  FAIL  {report['error']}")
            failures += 1
            continue
        how = "{backend}, {precision}, {schedule}, {steps} steps, {seconds} s".format(**report)
        print(f"{case.command}  ({how})")
        for check in case.judge(report) if case.judge else ():
            verdict = "pass" if check.passed else "FAIL"
            interval = f"{check.lower:.5g} to {check.upper:.5g}"
            print(f"  {verdict}  {check.quantity:<20}{check.value:>11.5g}   {interval}")
            failures += not check.passed
    print(f"{failures} failed" if failures else "All passed")
    return failures


def main():
    arguments = parse_arguments()
    if not arguments.stored:
        run_all(arguments)
    reports = json.loads(arguments.results.read_text())
    failures = judge(arguments.cases, reports)
    if arguments.plots:
        from validation_plots import draw

        draw(
            {key: value for key, value in reports.items() if "error" not in value}, arguments.plots
        )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
