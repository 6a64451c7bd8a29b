from callboard.core.prompts.jump_hosts import JumpHosts
from callboard.core.prompts.messages import Approach, Refusal
from callboard.core.questions import Passage

A, B, C = (0, 1), (1, 1), (1, 2)


def line_of_three():
    jump_hosts = JumpHosts()
    replies = [
        jump_hosts.approach(ticket, Approach(0, host, "gate")) for ticket, host in [(A, "a"), (B, "b"), (C, "c")]
    ]
    assert replies == [[(A, True)], [], []]
    return jump_hosts


def test_another_jump_host_has_a_line_of_its_own():
    assert line_of_three().approach((0, 2), Approach(0, "d", "other")) == [((0, 2), True)]


def test_once_the_way_is_clear_nobody_waits():
    jump_hosts = line_of_three()
    assert jump_hosts.leave(A, Passage.CLEAR) == [(B, False), (C, False)]
    assert jump_hosts.approach((0, 2), Approach(0, "d", "gate")) == [((0, 2), False)]


def test_after_a_failure_the_rest_try_together_and_a_later_login_leads():
    jump_hosts = line_of_three()
    assert jump_hosts.leave(A, Passage.FAILED) == [(B, False), (C, False)]
    assert jump_hosts.approach((0, 2), Approach(0, "d", "gate")) == [((0, 2), True)]


def test_a_login_that_stops_waiting_releases_nobody():
    jump_hosts = line_of_three()
    assert jump_hosts.leave(B, Passage.FAILED) == []
    assert jump_hosts.behind(["a"]) == ["a", "c"]


def test_a_leader_that_passes_with_another_key_does_not_hand_on_its_refusal():
    jump_hosts = line_of_three()
    jump_hosts.note_declined("a", Refusal("declined"))
    assert jump_hosts.leave(A, Passage.WITH_CODE) == [(B, True)]
    assert jump_hosts.leave(B, Passage.FAILED) == [(C, False)]
