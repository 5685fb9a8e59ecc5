import gc


def start() -> int:
    """Imports make much to collect and no garbage, and looking for it would take a tenth of a short run."""
    gc.set_threshold(200_000)
    from matinee.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
