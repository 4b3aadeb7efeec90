"""`lyra language`."""

from collections.abc import Callable
from typing import Annotated

import typer

from lyra_voice.cli import options


def check(
    code: Annotated[str | None, typer.Argument(help="Such as fr, or fr-CA. Else your own.")] = None,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """List what a translation lacks, and try its examples."""
    from lyra_voice.config import Config
    from lyra_voice.core.errors import LyraError
    from lyra_voice.locale.loading import LANGUAGES
    from lyra_voice.locale.shared.gaps import gaps
    from lyra_voice.runtime.tools.trials import conversations, tried

    chosen = [*(overrides or ()), *([f"locale.language={code}"] if code else ())]
    language = options.settings(config, chosen).locale.language
    # No other setting, so that a trial reaches none of the user's services.
    plain = Config.model_validate({"locale": {"language": language}})
    file = LANGUAGES / plain.locale.code / "trials.txt"
    problems = passed = 0
    try:
        for gap in gaps(plain.locale.code) if plain.locale.code != "en" else ():
            problems += 1
            print(gap)
        for conversation in conversations(file) if file.exists() else ():
            for trial in tried(conversation, plain):
                passed, problems = passed + trial.passed, problems + (not trial.passed)
                if not trial.passed:
                    print(f"{trial.said}\n  expected: {trial.expected}\n  got: {trial.reply}")
    except KeyError as error:
        raise LyraError(
            f"{language} has no {error}. Add it, as {LANGUAGES / 'en'} has it."
        ) from None
    except ValueError as error:
        raise LyraError(f"{error}. Mend it in {file.parent}.") from None
    print(f"Examples that passed: {passed}. Problems: {problems}.")
    raise typer.Exit(bool(problems))


COMMANDS: list[Callable[..., None]] = [check]
