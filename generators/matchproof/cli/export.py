import json
from typing import Annotated, Any, Literal

import typer

from matchproof.cli.output import Arguments, Format, Wrappers, parse_pairs, show
from matchproof.errors import InputError
from matchproof.players.entries import OutputKind


def _option(words: str, metavar: str | None = None) -> Any:
    return typer.Option(help=words, metavar=metavar, show_default=False)


def command(
    sources: Annotated[
        list[str],
        typer.Argument(
            help="Stable-Baselines3 .zip, NumPy .npz or .onnx files, or a folder of RL Zoo's logs; "
            "for torch, FILE.py:load and its checkpoints."
        ),
    ],
    game: Annotated[
        str | None, _option("The game to play. [default: that of this project's studies]")
    ] = None,
    name: Annotated[
        str | None, _option("The model's name. It may use {method}, {run}, {step} and {stem}.")
    ] = None,
    out: Annotated[
        str | None, _option("Where to write the models. [default: models/GAME]", "FOLDER")
    ] = None,
    pattern: Annotated[
        str | None,
        _option(
            "How paths end, as in '{method}_seed{run}/*' or '{method}/{run}/model_{step}.zip'. "
            "[default: a folder such as ppo_seed0 gives the method and run]"
        ),
    ] = None,
    method: Annotated[str | None, _option("The training method of all these checkpoints.")] = None,
    run: Annotated[str | None, _option("The training run of all these checkpoints.")] = None,
    budget: Annotated[str | None, _option("What training cost, in your words.")] = None,
    about: Annotated[str | None, _option("A sentence for the site.")] = None,
    output: Annotated[OutputKind | None, _option("What the network's output is.")] = None,
    output_name: Annotated[str | None, _option("Which of an ONNX file's outputs decides.")] = None,
    value_name: Annotated[str | None, _option("Which output is the value, for search.")] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            help="What an ONNX input is: observation, one of its keys, mask, memory:OUTPUT, "
            "zeros or ones.",
            metavar="NAME=ROLE",
            show_default=False,
        ),
    ] = None,
    axes: Annotated[
        str | None, _option("The game's axes in the model's order, as in 2,0,1.", "ORDER")
    ] = None,
    divide_by: Annotated[
        float | None, _option("Divide observations by this: 255, or 1 to leave them.")
    ] = None,
    activation: Annotated[
        str | None, _option("The activation after each hidden layer of an .npz file.")
    ] = None,
    normaliser: Annotated[
        str | None,
        _option(
            "VecNormalize's .pkl or an .npz of mean and var, which may use {folder}; none; or "
            "last, for RL Zoo's checkpoints that have none of their own.",
            "FILE",
        ),
    ] = None,
    frames: Annotated[int | None, _option("Stack this many observations.")] = None,
    frame_axis: Annotated[
        Literal["first", "last"] | None, _option("The axis along which frames stack.")
    ] = None,
    frame_padding: Annotated[
        Literal["zero", "repeat"] | None, _option("What stands for frames before a match began.")
    ] = None,
    action_map: Annotated[
        str | None, _option("The game's action for each of the model's choices.", "JSON")
    ] = None,
    arguments: Arguments = None,
    wrappers: Wrappers = None,
    outcome: Annotated[
        str | None, _option("The source of points: return, info:KEY or FILE.py:name.")
    ] = None,
    cap: Annotated[int | None, _option("The most steps in a match.")] = None,
    expect_return: Annotated[float | None, _option("Fail if a model plays far below this.")] = None,
    matches: Annotated[int, typer.Option(help="How many matches check each model.")] = 10,
    skip_refused: Annotated[
        bool,
        typer.Option("--skip-refused", help="If some checkpoints are refused, write the others."),
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over models of the same names.")
    ] = False,
    seat: Annotated[
        str | None, _option("The side, seat or pattern of seats that the models play.")
    ] = None,
    study: Annotated[
        str | None, _option("The study whose game and settings hold, if several play it.", "FOLDER")
    ] = None,
    form: Format = "table",
) -> None:
    """Turn checkpoints that you trust into ONNX models, checked in real play."""
    options = {key: value for key, value in locals().items() if key not in ("sources", "form")}
    from matchproof.api.export import export_models

    show(export_models(*sources, **parse_options(options)), form)


def parse_options(options: dict[str, Any]) -> dict[str, Any]:
    """From the words of the command line to the values that the function takes."""
    action_map, axes = options["action_map"], options["axes"]
    try:
        choices = None if action_map is None else json.loads(action_map)
    except ValueError as error:
        raise InputError(
            f"--action-map is not JSON: {error}. Write it as '[[0,0,0],[1,0,0]]' or '[0,2,3]'."
        ) from None
    try:
        order = None if axes is None else [int(axis) for axis in axes.split(",")]
    except ValueError:
        raise InputError(f'--axes is "{axes}". Write it as numbers, such as 2,0,1.') from None
    roles = {name: str(role) for name, role in (parse_pairs(options["inputs"]) or {}).items()}
    arguments = parse_pairs(options["arguments"])
    return options | {"action_map": choices, "axes": order, "inputs": roles, "arguments": arguments}
