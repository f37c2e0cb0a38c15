"""The `dtlib` command. It only parses: each command's module loads when that command runs."""

import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None and isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has every letter
    parser = _parser()
    parsed, later = parser.parse_known_args(arguments)  # videos may follow an option, too
    options = vars(parsed)
    if later and ("inputs" not in options or any(word.startswith("-") for word in later)):
        parser.error(f"unrecognized arguments: {' '.join(later)}")
    options.get("inputs", []).extend(map(Path, later))
    command = options.pop("command")
    if command == "report":
        options["parameters"] = dict(options["parameters"])
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_: print(f"warning: {text}", file=sys.stderr)
            if options.get("fps") is not None:  # or each video would be blamed for it
                import_module("dtlib.core.checks").positive("--fps", options["fps"])
            import_module(f"dtlib.commands.{command}").run(**options)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 141
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(f"dtlib {command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"dtlib {command}: interrupted", file=sys.stderr)
        return 130
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="dtlib", description="Recognise dynamic textures in video.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, output: str = "", default: str = "") -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if output:
            where = f"where to write (default: {default or 'the screen'})"
            added.add_argument(
                "-o", "--output", type=Path, metavar=output, default=default or None, help=where
            )
        return added

    report = command("report", "run the notebooks, and save them as HTML", "DIR", "reports")
    report.add_argument("names", nargs="*", metavar="NOTEBOOK", help="default: all of them")
    report.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook parameter, such as: -p data my_videos",
    )
    notebooks = command("notebooks", "copy the notebooks out, to read and edit")
    notebooks.add_argument("folder", type=Path, metavar="DIR")

    features = command("features", "tabulate both papers' signatures of videos", "CSV")
    features.add_argument("--side", type=int, help="first resize to this shorter side, in pixels")

    train = command("train", "learn classes from labelled videos", "NPZ", "model.npz")
    join = "also use a pretrained image network from Hugging Face (default: the small DINOv2)"
    train.add_argument("--network", nargs="?", const=..., metavar="NAME", help=join)

    evaluate = command("evaluate", "measure a model on a separate set of labelled videos")
    model = "a file from dtlib train (default: the built-in model of ten textures)"
    evaluate.usage = "%(prog)s [options] [MODEL] FOLDER"

    predict = command("predict", "label videos", "CSV")
    predict.add_argument("--timeline", action="store_true", help="one row for every 32 frames")

    overlay = command("map", "label each region of a video as time passes", "MP4", "map.mp4")
    scale = "how many training views fit across the shorter side (default: the best of 1 to 4)"
    overlay.add_argument("--zoom", type=float, help=scale)

    detect = command("detect", "find when and where the classes appear", "CSV")
    detect.add_argument("--label", metavar="NAME", help="look for this class only")
    detect.add_argument("--boxes", type=Path, metavar="MP4", help="write the video with its boxes")

    layout = "one subfolder per class, or a CSV of files and labels"
    train.add_argument("source", type=Path, metavar="FOLDER", help=layout)
    both = f"{model}; then {layout}"
    evaluate.add_argument("inputs", nargs="+", type=Path, metavar="[MODEL] FOLDER", help=both)
    for labelled in (train, evaluate):
        column = "the list's column that names each video's recording, camera or patient"
        labelled.add_argument("--groups", metavar="COLUMN", help=column)
    videos = "a video, a folder of videos or a CSV list"
    features.add_argument("inputs", nargs="+", type=Path, metavar="VIDEO", help=videos)
    for user in (predict, overlay, detect):
        user.usage = "%(prog)s [options] [MODEL] VIDEO" + " ..." * (user is not overlay)
        user.add_argument(
            "inputs", nargs="+", type=Path, metavar="[MODEL] VIDEO", help=f"{model}; then {videos}"
        )
    for timed in (train, evaluate, predict, overlay, detect):
        rate = "the frame rate of arrays and image folders (default: the model's)"
        timed.add_argument("--fps", type=float, help=rate)
    for worker in (features, train, evaluate, predict, overlay, detect):
        worker.add_argument("-j", "--jobs", type=int, help="cores to use (default: up to 3)")
        if worker is not detect:  # which prints as it goes
            worker.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
            worker.add_argument(
                "--no-cache", dest="cache", action="store_false", help="keep no features on disk"
            )
    return parser


if __name__ == "__main__":
    sys.exit(main())
