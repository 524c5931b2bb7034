from threading import Event, current_thread

from annotool.workflow.lasting_threads import start_in_thread


def test_a_thread_outlives_its_work_and_never_makes_other_work_wait():
    threads, go_on = [], Event()
    waiting = start_in_thread(go_on.wait, "waiting")
    assert start_in_thread(lambda: threads.append(current_thread()), "quick").wait(10)
    assert not waiting.is_set()
    go_on.set()
    assert waiting.wait(10)
    assert threads[0].is_alive() and threads[0].daemon
