// The only script that runs in the page's own world. It tells the isolated world, through events on the window,
// the two things that cannot be seen from there: which callbacks an act scheduled, and the closed shadow roots.
(() => {
  const LONGEST_TIMER = 300;
  const tell = dispatchEvent.bind(window);
  const scheduled = new Set();
  let awaited = new Set();
  let armed = false;
  // Inside a callback that the act did not schedule: a clock or an animation loop, which never ends.
  let ambient = false;

  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

  function over(key) {
    scheduled.delete(key);
    if (awaited.delete(key) && !awaited.size) tell(new Event("lattices:ran"));
  }

  function follow(start, cancel, kind, worthWaiting) {
    wrap(window, start, (real, self, [callback, ...rest]) => {
      if (typeof callback !== "function") return Reflect.apply(real, self, [callback, ...rest]);
      const caused = armed && !ambient && worthWaiting(rest[0]);
      function run(...given) {
        ambient = !caused;
        try {
          return Reflect.apply(callback, this, given);
        } finally {
          ambient = false;
          if (caused) over(kind + id);
        }
      }
      const id = Reflect.apply(real, self, [run, ...rest]);
      if (caused) scheduled.add(kind + id);
      return id;
    });
    wrap(window, cancel, (real, self, given) => {
      over(kind + given[0]);
      return Reflect.apply(real, self, given);
    });
  }

  follow("setTimeout", "clearTimeout", "timer", (delay) => !(delay > LONGEST_TIMER));
  follow("setInterval", "clearInterval", "timer", () => false);
  follow("requestAnimationFrame", "cancelAnimationFrame", "frame", () => true);

  // A response whose body nobody reads may never finish, so the driver waits for its headers and we for its reading.
  function reading(real, source, given) {
    const key = Symbol();
    scheduled.add(key);
    return Reflect.apply(real, source, given).finally(() => over(key));
  }
  for (const whole of ["arrayBuffer", "blob", "json", "text"]) wrap(Response.prototype, whole, reading);
  wrap(ReadableStreamDefaultReader.prototype, "read", (...call) => (armed ? reading(...call) : Reflect.apply(...call)));

  addEventListener("lattices:arm", () => {
    armed = true;
    scheduled.clear();
  });
  addEventListener("lattices:disarm", () => (armed = false));
  addEventListener("lattices:pending", (question) => {
    awaited = new Set(scheduled);
    if (awaited.size) question.preventDefault();
  });

  wrap(Element.prototype, "attachShadow", (real, host, given) => {
    const root = Reflect.apply(real, host, given);
    if (root.mode === "closed") {
      // An event never reveals a node inside a closed root, so the marker is handed over before it goes in.
      const marker = new Comment();
      tell(new FocusEvent("lattices:marker", { relatedTarget: marker }));
      root.append(marker);
      tell(new Event("lattices:marked"));
      marker.remove();
    }
    return root;
  });
})();
