from argparse import ArgumentParser, Namespace

from matinee.cli.terminal import note, secret
from matinee.data.errors import MatineeError

PLAYLIST_LENGTH = 20


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("service", choices=("jellyfin", "plex"))
    parser.add_argument("url", metavar="URL", help="the server's address, as in http://localhost:8096")
    parser.add_argument(
        "--playlist",
        nargs="?",
        type=int,
        const=PLAYLIST_LENGTH,
        metavar="N",
        help=f"keep a private playlist of N unseen picks for each user (default: {PLAYLIST_LENGTH})",
    )
    parser.add_argument(
        "--user",
        action="append",
        default=[],
        metavar="NAME[=PROFILE]",
        help="only this user of Jellyfin, and into this profile (default: everyone, each under their own name)",
    )
    parser.add_argument("--profile", metavar="NAME", help="the profile of the only user (default, for Plex: me)")
    parser.epilog = (
        "The key is read from JELLYFIN_API_KEY or PLEX_TOKEN, or asked for. "
        "Without --playlist nothing is written to the server."
    )


def run(args: Namespace) -> None:
    from matinee.syncing import SERVERS, sync

    server = SERVERS[args.service]
    key = secret(server.key_variable, f"Your {server.name} key")
    if not key:
        raise MatineeError(f"Set {server.key_variable} to {server.key_help}.")
    users = {name: profile for name, _, profile in (user.partition("=") for user in args.user)}
    choices = {"library": args.library, "users": users, "profile": args.profile, "playlist": args.playlist}
    synced = sync(args.service, args.url, key, **choices)
    note(*synced.report, *synced.failures[:-1])
    if synced.failures:
        raise MatineeError(synced.failures[-1])
