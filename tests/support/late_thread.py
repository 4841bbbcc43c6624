"""Uses tasklib.sync for the first time when the main thread has ended. Usage: late_thread.py TINY STALLING_FOLDER"""

import sys
import threading

import tasklib


def work(tiny, stalling):
    threading.main_thread().join()
    try:
        tasklib.sync.load("nl-classification", stalling, file="absent.onnx")
    except tasklib.DownloadError:
        print("failed")
    with tasklib.sync.open_session(f"{tiny}/free.onnx") as session:
        print(session.run({"a": [[1, 2, 3]], "b": [[1, 1, 1]]})["sum"].tolist())


threading.Thread(target=work, args=sys.argv[1:]).start()
