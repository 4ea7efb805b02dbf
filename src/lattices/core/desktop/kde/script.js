// Runs inside KWin 5 or 6, after a line that defines OWNER (Lattices' name on the bus) and NAME (this script's).
// A script can call out but cannot be called. So it sends reports as they come, and asks for its next order in a
// call that Lattices answers once it has one.

const LONGEST_TITLE = 2048;
const LOOK_FOR_OWNER_EVERY = 5000;
const WINDOW_SIGNALS = [
    "frameGeometryChanged", "captionChanged", "windowClassChanged", "minimizedChanged", "fullScreenChanged",
    "activitiesChanged", "hiddenChanged", "windowShown",
];

const plasma6 = {
    added: workspace.windowAdded,
    removed: workspace.windowRemoved,
    activated: workspace.windowActivated,
    windowSignals: ["desktopsChanged", "maximizedChanged"],
    sweepingSignals: ["desktopsChanged", "screensChanged"],
    backToFront: () => Array.from(workspace.stackingOrder),
    active: () => workspace.activeWindow,
    activate: window => { workspace.activeWindow = window; },
    raise: window => {
        window.minimized = false;
        workspace.raiseWindow(window);
    },
    spaces: () => Array.from(workspace.desktops).map(each => each.name),
    space: () => workspace.currentDesktop.x11DesktopNumber - 1,
    showSpace: index => { workspace.currentDesktop = workspace.desktops[index]; },
    spacesOf: window => Array.from(window.desktops).map(each => each.x11DesktopNumber - 1),
    send: (window, index) => { window.desktops = [workspace.desktops[index]]; },
    displays: () => Array.from(workspace.screens).map(screen => ({
        name: screen.name,
        frame: rect(screen.geometry),
        visibleFrame: rect(workspace.clientArea(KWin.MaximizeArea, screen, workspace.currentDesktop)),
        scale: screen.devicePixelRatio,
    })),
};

const plasma5 = {
    added: workspace.clientAdded,
    removed: workspace.clientRemoved,
    activated: workspace.clientActivated,
    windowSignals: ["desktopChanged", "clientMaximizedStateChanged"],
    sweepingSignals: ["numberDesktopsChanged", "numberScreensChanged", "screenResized"],
    backToFront: () => Array.from(workspace.clientList()).sort((one, other) => one.stackingOrder - other.stackingOrder),
    active: () => workspace.activeClient,
    activate: window => { workspace.activeClient = window; },
    raise: window => { workspace.activeClient = window; },
    spaces: () => upTo(workspace.desktops).map(index => workspace.desktopName(index + 1)),
    space: () => workspace.currentDesktop - 1,
    showSpace: index => { workspace.currentDesktop = index + 1; },
    spacesOf: window => window.onAllDesktops ? [] : Array.from(window.x11DesktopIds).map(number => number - 1),
    send: (window, index) => { window.desktop = index + 1; },
    displays: () => upTo(workspace.numScreens).map(index => Object.assign({
        frame: rect(workspace.clientArea(KWin.ScreenArea, index, workspace.currentDesktop)),
        visibleFrame: rect(workspace.clientArea(KWin.MaximizeArea, index, workspace.currentDesktop)),
    }, describedScreens()[index])),
};

const kwin = workspace.windowList ? plasma6 : plasma5;
// By UUID, in plain objects: Qt 5's Map and Set lose entries when one is deleted.
let stale = {};
const timer = new QTimer();
const followed = [];
const drew = [];
const awaited = {};
let known = {};
let surveyed = null;
let screens = null;
let lookedForOwner = Date.now();
let asking = 0;
const afterReport = [];

function upTo(count) {
    return Array.from({length: count}, (_, index) => index);
}

function rect(area) {
    return {x: Math.round(area.x), y: Math.round(area.y), w: Math.round(area.width), h: Math.round(area.height)};
}

// Plasma 5 tells a script the names and scales of its screens nowhere else.
function describedScreens() {
    screens = screens || workspace.supportInformation().split(/\nScreen \d+:\n/).slice(1).map(text => ({
        name: /^Name: (.*)/m.exec(text)[1],
        scale: Number((/^Scale: (.*)/m.exec(text) || [0, 1])[1]),
    }));
    return screens;
}

function keyOf(window) {
    return String(window.internalId);
}

// Taken from the window's UUID, so that it is the same after this script is loaded again.
function widOfKey(key) {
    return parseInt(key.slice(1, 9), 16) % 0x7fffffff + 1;
}

function widOf(window) {
    return widOfKey(keyOf(window));
}

function windowOf(wid) {
    const key = Object.keys(known).find(each => widOfKey(each) === wid);
    return key && known[key];
}

function isAnApps(window) {
    const kind = window.normalWindow || window.dialog || window.utility;
    return kind && window.managed && !window.deleted && !window.popupWindow && !window.outline && window.width > 0;
}

function isShowing(window) {
    const spaces = kwin.spacesOf(window), activities = Array.from(window.activities);
    return !window.minimized && !window.hidden && !window.deleted &&
        (!spaces.length || spaces.includes(kwin.space())) &&
        (!activities.length || activities.includes(workspace.currentActivity));
}

function windowAt(x, y) {
    // An on-screen display takes no input.
    return kwin.backToFront().reverse().filter(window => !window.onScreenDisplay).find(window => {
        const frame = rect(window.frameGeometry);
        return isShowing(window) && x >= frame.x && x < frame.x + frame.w && y >= frame.y && y < frame.y + frame.h;
    });
}

function factsOf(window) {
    return {
        wid: widOf(window),
        key: keyOf(window),
        app: String(window.resourceClass),
        pid: window.pid,
        title: window.caption.slice(0, LONGEST_TITLE).replace(/[\ud800-\udbff]$/, ""),
        frame: rect(window.frameGeometry),
        content: rect(window.clientGeometry || window.bufferGeometry),
        spaces: kwin.spacesOf(window),
        showing: isShowing(window),
        state: window.minimized ? "minimized" : window.fullScreen ? "fullscreen" : "normal",
    };
}

function fillsItsArea(window) {
    return JSON.stringify(rect(workspace.clientArea(KWin.MaximizeArea, window))) === JSON.stringify(rect(window.frameGeometry));
}

// All but the windows' own facts. It is kept while only those change, since reading KWin's properties is slow.
function survey() {
    const listed = kwin.backToFront().filter(isAnApps).reverse(), windows = {};
    listed.forEach(window => {
        const key = keyOf(window);
        windows[key] = window;
        if (!known[key])
            stale[key] = true;
    });
    known = windows;
    return {
        order: listed.map(widOf),
        active: kwin.active() ? widOf(kwin.active()) : null,
        displays: kwin.displays(),
        spaces: kwin.spaces().map(name => [name, null]),
        space: kwin.space(),
    };
}

function report() {
    if (asking)
        return;
    timer.stop();
    if (!surveyed || Object.keys(stale).some(key => !known[key] || !isAnApps(known[key])))
        surveyed = survey();
    else if (!Object.keys(stale).length && !drew.length)
        return afterReport.splice(0).forEach(step => step());
    const changed = Object.keys(stale).map(key => known[key]).filter(Boolean);
    const message = Object.assign({changed: changed.map(factsOf), drew: drew.splice(0)}, surveyed);
    stale = {};
    const due = afterReport.splice(0);
    const send = () => {
        callDBus(OWNER, "/", "lattices.Script", "Report", NAME, JSON.stringify(message));
        due.forEach(step => step());
    };
    // Before Plasma 6.3 a window has no property that tells maximised from merely that large.
    changed.forEach((window, index) => {
        const facts = message.changed[index];
        if (facts.state !== "normal" || !fillsItsArea(window))
            return;
        asking++;
        callDBus("org.kde.KWin", "/KWin", "org.kde.KWin", "getWindowInfo", facts.key, info => {
            if (info.maximizeHorizontal && info.maximizeVertical)
                facts.state = "maximized";
            if (--asking === 0) {
                send();
                report();
            }
        });
    });
    if (!asking)
        send();
    leaveIfOrphaned();
}

function leaveIfOrphaned() {
    if (Date.now() - lookedForOwner < LOOK_FOR_OWNER_EVERY)
        return;
    lookedForOwner = Date.now();
    callDBus("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "NameHasOwner", OWNER, present => {
        if (!present)
            callDBus("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting", "unloadScript", NAME);
    });
}

// With no window, the desktop around them.
function doubt(window) {
    if (window)
        stale[keyOf(window)] = true;
    else
        surveyed = null;
    timer.start();
}

function follow(window) {
    WINDOW_SIGNALS.concat(kwin.windowSignals).filter(name => window[name])
        .forEach(name => window[name].connect(() => doubt(window)));
    window.stackingOrderChanged.connect(() => doubt());
    // The answer to a resize goes out at once, since KWin would paint before it ran the timer.
    window.frameGeometryChanged.connect(() => {
        if (awaited[keyOf(window)] && delete awaited[keyOf(window)])
            report();
    });
    doubt(window);
}

const orders = {
    pose: order => order.poses.forEach(pose => {
        const window = windowOf(pose.wid);
        if (!window)
            return;
        delete awaited[keyOf(window)];
        if (pose.space !== null && pose.space < kwin.spaces().length)
            kwin.send(window, pose.space);
        window.minimized = pose.state === "minimized";
        if (pose.state !== "minimized")
            window.fullScreen = pose.state === "fullscreen";
        if (pose.frame) {
            window.setMaximize(false, false);
            if (window.tile)
                window.tile = null;
            window.frameGeometry = {x: pose.frame.x, y: pose.frame.y, width: pose.frame.w, height: pose.frame.h};
        }
        if (pose.state === "maximized")
            window.setMaximize(true, true);
        awaited[keyOf(window)] = true;
    }),

    focus: order => {
        const window = windowOf(order.wid);
        if (!window)
            return;
        const spaces = kwin.spacesOf(window);
        // Activating alone brings the window here instead, where the person has set KWin so.
        if (spaces.length && !spaces.includes(kwin.space()))
            kwin.showSpace(spaces[0]);
        kwin.activate(window);
    },

    show: order => kwin.showSpace(order.space),

    restack: order => order.wids.slice().reverse().map(windowOf).filter(Boolean).forEach(kwin.raise),

    takes: order => {
        const window = windowOf(order.wid), taker = order.point ? windowAt(order.point[0], order.point[1]) : kwin.active();
        return Boolean(window && taker && (widOf(taker) === order.wid || (taker.popupWindow && taker.pid === window.pid)));
    },

    // The task manager's tooltips hold miniatures of windows.
    previewing: () => kwin.backToFront()
        .some(window => window.tooltip && /plasmashell/.test(window.resourceClass) && isShowing(window)),

    follow: order => {
        followed.splice(0).filter(each => windowOf(each.wid)).forEach(each => each.signal.disconnect(each.hear));
        order.wids.map(windowOf).filter(Boolean).forEach(window => {
            const wid = widOf(window);
            const hear = () => {
                drew.push(wid);
                timer.start();
            };
            window.damaged.connect(hear);
            followed.push({wid: wid, signal: window.damaged, hear: hear});
        });
    },

    watch: () => {},
};

function askForOrder(outcome) {
    callDBus(OWNER, "/", "lattices.Script", "Next", NAME, JSON.stringify(outcome), text => {
        if (!text)
            return;
        const next = {};
        try {
            const order = JSON.parse(text);
            next.result = orders[order.action](order);
        } catch (error) {
            next.error = String(error);
        }
        afterReport.push(() => askForOrder(next));
        report();
    });
}

timer.singleShot = true;
timer.interval = 0;
timer.timeout.connect(report);
kwin.backToFront().forEach(follow);
kwin.added.connect(follow);
kwin.activated.connect(() => doubt());
kwin.removed.connect(window => {
    delete stale[keyOf(window)];
    delete awaited[keyOf(window)];
    delete known[keyOf(window)];
    doubt();
});
kwin.sweepingSignals.concat(["currentDesktopChanged", "currentActivityChanged", "virtualScreenGeometryChanged"])
    .forEach(name => workspace[name].connect(() => {
        screens = null;
        kwin.backToFront().forEach(doubt);
        doubt();
    }));
afterReport.push(() => askForOrder({}));
report();
