from hypothesis import given
from hypothesis import strategies as st

from lattices.core.host.lease_queue import LeaseQueue


def test_waiters_are_served_in_order():
    queue = LeaseQueue()
    assert queue.join("a", 0, patience=0) == [("a", "granted")]
    assert queue.join("b", 1, patience=10) == queue.join("c", 2, patience=10) == []
    assert queue.leave("a", 3) == [("b", "granted")]
    assert (queue.holder, queue.waiting) == ("b", ["c"])


def test_a_waiter_gives_up_at_its_deadline_and_not_before():
    queue = LeaseQueue()
    queue.join("a", 0, patience=0)
    queue.join("b", 0, patience=5)
    assert queue.join("c", 1, patience=0) == [("c", "gave_up")]
    assert (queue.next_deadline, queue.advance(4.999)) == (5, [])
    assert queue.advance(5) == [("b", "gave_up")]
    assert queue.next_deadline is None


def test_a_term_starts_at_the_grant_and_again_at_each_renewal():
    queue = LeaseQueue()
    queue.join("a", 0, patience=0, term=10)
    queue.join("b", 0, patience=100, term=10)
    queue.renew(8, 10)
    assert queue.advance(17) == []
    assert queue.advance(18) == [("a", "expired"), ("b", "granted")]
    assert queue.expires == 28


moves = st.tuples(st.sampled_from(["join", "leave", "advance"]), st.integers(0, 5), st.none() | st.integers(1, 5))


@given(st.lists(moves, max_size=40))
def test_one_holder_at_a_time_in_order_of_arrival_and_nobody_is_lost(script):
    queue, present, holder, now = LeaseQueue(), [], None, 0
    for number, (move, amount, term) in enumerate(script):
        if move == "join":
            present.append(number)
            changes = queue.join(number, now, patience=amount, term=term)
        elif move == "leave" and present:
            leaver = present.pop(amount % len(present))
            holder = None if holder == leaver else holder
            changes = queue.leave(leaver, now)
        else:
            changes = queue.advance(now := now + amount)
        for who, change in changes:
            if change == "granted":
                assert (holder, who) == (None, present[0])
                holder = who
            else:
                assert (who == holder) == (change == "expired")
                holder = None if who == holder else holder
                present.remove(who)
        assert (queue.holder, queue.waiting) == (holder, present[1:])
        assert queue.next_deadline is None or queue.next_deadline > now
