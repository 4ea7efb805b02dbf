from every_verb.world import World
from rig.hooks import ask, decision_of, next_request, tell
from rig.waiting import eventually


class Area(World):
    """Agents that report through hooks or verbs, and have no terminal."""

    def build(self):
        for number in self.many(5):
            self.person.agents.report(f"job{number}", "running")
        for _ in self.many(5):
            asking = self.meanwhile(self._as_agent, "ask", "job0", "make check")
            self.person.agents.approve(next_request(self.person).id)
            asking.result()
        tell("Stop", last_assistant_message="All green")

    def agents_list(self, call):
        assert {f"job{number}" for number in self.many(5)} <= {each.session_id for each in call().agents}

    def agents_get(self, call):
        tell("Stop", last_assistant_message=(message := self.fresh("Done ")))
        assert call(agent="claude:s1").agent.message == message

    def agents_status(self, call):
        hook, request = ask(self.person)
        assert (call().waiting, call.result.next.id) == (1, request.id)
        self._reject(hook, request)

    def agents_select(self, call):
        self.person.agents.select("claude:s1")
        call(agent="job1")
        assert self.person.agents.get("job1").agent.selected

    def agents_seen(self, call):
        self.person.agents.select("job1")
        self.person.agents.report("job2", "running")
        assert self.person.agents.report("job2", "error").agent.unread == "error"
        assert call(agent="job2").agent.unread is None

    def agents_glance(self, call):
        assert call(agent="shop").agent == "claude:s1"

    def agents_frame(self, call):
        hook, request = self._ask_on_the_pad()
        assert (call().request, call.result.top[0]) == (request.id, "action:approve:enabled")
        self._reject(hook, request)
        tell("SessionEnd", request.agent.removeprefix("claude:"))

    def agents_press(self, call):
        hook, request = self._ask_on_the_pad()
        call(action="approve", agent=request.agent, request=request.id)
        assert decision_of(hook) == {"behavior": "allow"}
        tell("SessionEnd", request.agent.removeprefix("claude:"))

    def agents_approve(self, call):
        hook, request = ask(self.person)
        call(request=request.id)
        assert decision_of(hook) == {"behavior": "allow"}

    def agents_reject(self, call):
        hook, request = ask(self.person)
        call(request=request.id, reason="Use staging")
        assert "Use staging" in decision_of(hook)["message"]

    def agents_history(self, call):
        self._reject(*ask(self.person, command := self.fresh("make ")))
        assert (call().decisions[0].summary, call.result.decisions[0].outcome) == (command, "rejected")

    def agents_stop(self, call):
        self._reaches_listener(call, "running", "stop")

    def agents_retry(self, call):
        self._reaches_listener(call, "error", "retry")

    def agents_report(self, call):
        call(session_id=(name := self.fresh("nightly")), state="running", label="Nightly")
        assert self.person.agents.get("Nightly").agent.state == "running"
        call.also("agents.leave", session_id=name)

    def agents_leave(self, call):
        call.also("agents.report", session_id=(name := self.fresh("nightly")), state="running")
        call(session_id=name)
        assert name not in [each.session_id for each in self.person.agents.list().agents]

    def agents_ask(self, call):
        self.meanwhile(lambda: self.person.agents.approve(next_request(self.person).id, ["live"]))
        name = self.fresh("nightly")
        assert call(session_id=name, summary="Where to?", options=["staging", "live"]).answers == ["live"]
        call.also("agents.leave", session_id=name)

    def agents_listen(self, call):
        self.person.agents.report(name := self.fresh("nightly"), "running")
        self.meanwhile(lambda: self._lit(name, "stop") and self.person.agents.stop(name))
        assert call(session_id=name, actions=["stop"]).action == "stop"
        self.person.agents.leave(name)

    def agents_wait(self, call):
        self.person.agents.report("job4", "running")
        self.meanwhile(self.person.agents.report, "job4", "success", message="Built")
        assert call(agent="job4", state="success").agent.message == "Built"

    def _as_agent(self, verb, *arguments):
        """On a connection of its own, since the call waits."""
        with self.agent(None) as client:
            return getattr(client.agents, verb)(*arguments)

    def _ask_on_the_pad(self):
        """A new agent each time, since a key that is pressed twice at once is taken for a double tap."""
        hook, request = ask(self.person, session=self.fresh("s-"), cwd="/srv/site")
        self.person.agents.select(request.agent)
        return hook, request

    def _reject(self, hook, request):
        self.person.agents.reject(request.id)
        decision_of(hook)

    def _reaches_listener(self, call, state, action):
        self.person.agents.report(name := self.fresh("nightly"), state)
        listening = self.meanwhile(self._as_agent, "listen", name, [action])
        self._lit(name, action)
        call(agent=name)
        assert listening.result().action == action
        self.person.agents.leave(name)

    def _lit(self, agent, action):
        return eventually(lambda: action in self.person.agents.get(agent).agent.actions)
