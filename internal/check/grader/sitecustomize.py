# Python loads this file before a grader. Code under test that exits with status 0
# while it is imported would end the grader before its first assertion, and pass.
# This file turns such an exit into a failure.
import os
import sys


def guard():
    from importlib.machinery import SourceFileLoader

    work, pid = os.path.realpath(os.environ["WORK"]) + os.sep, os.getpid()

    def is_work(file):
        if not file or file.startswith("<"):
            return False
        file = os.path.realpath(file)
        is_test = any(word in os.path.basename(file) for word in ("test", "check", "verify", "grade"))
        return file.startswith(work) and "site-packages" not in file and not is_test

    def ends_grader(file, status):
        # The agent's own program, when a grader starts it, may exit as it likes.
        main = getattr(sys.modules["__main__"], "__file__", None)
        return not status and os.getpid() == pid and is_work(file) and not is_work(main)

    def message(file):
        return "%s ends the process before the tests have run" % os.path.relpath(os.path.realpath(file), work)

    load, exit_now = SourceFileLoader.exec_module, os._exit

    def exec_module(loader, module):
        try:
            load(loader, module)
        except SystemExit as stop:
            if ends_grader(loader.path, stop.code):
                raise SystemExit(message(loader.path))
            raise

    def _exit(status):
        file = sys._getframe(1).f_code.co_filename
        if ends_grader(file, status):
            os.write(2, (message(file) + "\n").encode())
            status = 1
        exit_now(status)

    SourceFileLoader.exec_module, os._exit = exec_module, _exit


def load_hidden_sitecustomize():
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize
    except ImportError:
        sys.modules["sitecustomize"] = this


if sys.version_info[0] >= 3 and "WORK" in os.environ:
    guard()
load_hidden_sitecustomize()
