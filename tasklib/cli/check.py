"""`tasklib check`: a table of what each mirror of the built-in models holds, and whether it answers rightly."""

import argparse
import textwrap

import tasklib
from tasklib.checking import Finding, check
from tasklib.cli.terminal import clear_bar, exit_code, printable, show_bar

_HOST_WIDTH = len("raw.githubusercontent.com")
_FILES_WIDTH = len("unreachable")


async def print_findings(arguments: argparse.Namespace) -> int:
    name_width = max(len(entry.name) for entry in tasklib.list_models() if entry._variants)
    findings: list[Finding] = []

    def print_row(name: str, host: str, files: str, answer: str) -> None:
        clear_bar()
        print(f"{name:<{name_width}}  {host:<{_HOST_WIDTH}}  {files:<{_FILES_WIDTH}}  {answer}".rstrip(), flush=True)

    def report(finding: Finding) -> None:
        if not findings:
            print_row("Entry", "Mirror", "Files", "Answer")
        findings.append(finding)
        print_row(finding.entry.name, finding.host, finding.files, finding.answer)

    await check(arguments.names, show_bar, report)
    errors = [(finding, finding.error) for finding in findings if finding.error]
    for finding, error in errors:
        print(f"\n{finding.entry.name} at {finding.address}\n{textwrap.indent(printable(str(error)), '  ')}")
    right = {finding.entry.name for finding in findings if finding.answer == "right"}
    print(f"\n{len(right)} of {len({finding.entry.name for finding in findings})} entries gave the right answer.")
    return min((exit_code(error) for _, error in errors), default=0)
