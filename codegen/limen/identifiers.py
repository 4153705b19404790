"""Turns the names and text of a spec into valid C++."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable

from limen.limits import MAX_NAME_LENGTH

WIDTH = 100

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
    while xor xor_eq limen std
"""
# Those of the standard headers, the compilers and common build systems that no pattern below has.
_MACROS = """
    BUFSIZ CSIGNAL DEBUG EOF INFINITY MAXFLOAT MINSIGSTKSZ NAN NDEBUG NFDBITS NGREG NSIG NULL NZERO
    SNAN SNANF SNANL WCONTINUED WEOF WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED L_ctermid L_cuserid
    L_tmpnam P_tmpdir alloca assert errno i386 linux math_errhandling offsetof sa_handler
    sa_sigaction sched_priority st_atime st_ctime st_mtime stderr stdin stdout unix
    E2BIG EACCES EADV EAGAIN EALREADY EBUSY ECANCELED ECHILD ECOMM EDOM EDOTDOT EDQUOT EEXIST EFAULT
    EFBIG EHWPOISON EIDRM EILSEQ EINPROGRESS EINTR EINVAL EIO ELNRNG ELOOP EMEDIUMTYPE EMFILE EMLINK
    EMSGSIZE EMULTIHOP ENAMETOOLONG ENAVAIL ENFILE ENXIO EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPIPE
    ERANGE ERESTART ERFKILL EROFS ESHUTDOWN ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT ESTALE ESTRPIPE
    ETOOMANYREFS ETXTBSY EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL
"""
_RESERVED = frozenset((_KEYWORDS + _MACROS).split())
_LOOKS_LIKE_A_MACRO = re.compile(
    r"[A-Z][A-Z0-9]*_[A-Z0-9_]*[A-Z0-9](f\d*x?|l)?"
    r"|E(ADDR|AFNO|BAD|CHRN|CONN|DEADL|DEST|HOST|IS|KEY|L[23]|LIB|NET|NO|PFNO|PROTO|REM|TIME)[A-Z]*"
    r"|SIG(?!MA|N$)[A-Z0-9]+|SNANF\w+|(PRI|SCN)[diouxX][A-Z0-9]+"
)

_TOKENS = re.compile(
    r'"(?:\\.|[^"])*"|[(){}]|(?<=\w)<|(?<! )>|(?<=,) |(?<= =) | (?=[-+*/?:<] |[<=!]= |&&|\|\|)'
)
# Template arguments are the last place for a break.
_NESTING = {"(": 2, ")": -2, "{": 2, "}": -2, "<": 9, ">": -9}


def _spelled(character: str) -> str:
    if character.isascii():
        return character if character.isalnum() else "_"
    if unicodedata.combining(character):
        return ""
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    if greek:
        letter = greek[2].replace("LAMDA", "LAMBDA")
        return letter.lower() if greek[1] == "SMALL" else letter.capitalize()
    return f"u{ord(character):04x}"


def identifier(name: str) -> str:
    """`name` in ASCII, with a trailing underscore where C++ or a macro has taken it."""
    text = "".join(map(_spelled, unicodedata.normalize("NFKD", name)))
    text = re.sub("_+", "_", text).lstrip("_")
    if not text[:1].isalpha():
        text = f"n{text}"
    return f"{text}_" if text in _RESERVED or _LOOKS_LIKE_A_MACRO.fullmatch(text) else text


class Scope:
    """Hands out identifiers that differ from each other and from `reserved`."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._reserved = frozenset(reserved)
        self._taken = set(self._reserved)
        self._numbers: dict[str, int] = {}

    def claim(self, name: str) -> str:
        # Spelling out a name that is not ASCII can make it several times as long.
        text = identifier(identifier(name)[:MAX_NAME_LENGTH])
        stem = text.rstrip("_")
        if text in self._reserved:
            text = f"{stem}_"
        if text in self._taken:
            return self.numbered(f"{stem}_", first=2)
        self._taken.add(text)
        return text

    def claim_all(self, names: list[str]) -> list[str]:
        """Names that are valid as they stand go first, so that none of them has to change."""
        order = sorted(range(len(names)), key=lambda k: identifier(names[k]) != names[k])
        claimed = {k: self.claim(names[k]) for k in order}
        return [claimed[k] for k in range(len(names))]

    def numbered(self, stem: str, first: int = 0) -> str:
        number = self._numbers.get(stem, first)
        while (text := identifier(f"{stem}{number}")) in self._taken:
            number += 1
        self._numbers[stem] = number + 1
        self._taken.add(text)
        return text


def string_literal(text: str) -> str:
    # A question mark could start a trigraph.
    return '"' + re.sub(r'(["\\?])', r"\\\1", text) + '"'


def inert(line: str) -> str:
    """Text that stays inside a // comment: no control characters, and nothing that joins lines."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line).rstrip()
    return f"{line} //" if line.endswith(("\\", "??/")) else line


def comment_lines(text: str) -> list[str]:
    room = WIDTH - len("/// ")
    lines: list[str] = []
    for line in text.expandtabs(4).splitlines():
        line = inert(line)
        pieces = [line] if len(line) <= room else textwrap.wrap(line, room - len(" //"))
        lines += map(inert, pieces)
    return lines


def _breaks(statement: str) -> list[tuple[int, int]]:
    """The position of each space that a line may end at, and how tightly it binds."""
    breaks, depth = [], 0
    for token in _TOKENS.finditer(statement):
        depth += _NESTING.get(token[0], 0)
        if token[0] == " " and not (depth and statement[token.start() - 1] == "="):
            breaks.append((token.start(), depth + (statement[token.end()] in "*/")))
    return breaks


def wrapped(statement: str, indent: int) -> str:
    """Indents a statement and breaks it at its loosest spaces until every line fits."""
    breaks = _breaks(statement)
    lines: list[str] = []
    start, margin = 0, indent
    while margin + len(statement) - start > WIDTH:
        fitting = [b for b in breaks if start < b[0] <= start + WIDTH - margin]
        # A break should let the rest fit, or at least fill a good part of the line.
        rest = len(statement) + indent + 3 - WIDTH
        choices = [b for b in fitting if b[0] >= min(rest, start + WIDTH // 4)] or fitting
        if not choices:
            break
        end, _ = min(choices, key=lambda b: (b[1], -b[0]))
        lines.append(" " * margin + statement[start:end])
        start, margin = end + 1, indent + 4
    return "\n".join([*lines, " " * margin + statement[start:]])
