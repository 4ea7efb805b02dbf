// The window table, reported as it changes, and window commands.

import Clutter from 'gi://Clutter';
import GLib from 'gi://GLib';
import Meta from 'gi://Meta';

import * as Main from 'resource:///org/gnome/shell/ui/main.js';

const LONGEST_TITLE = 2048;
const KINDS = ['NORMAL', 'DIALOG', 'MODAL_DIALOG', 'UTILITY'].map(name => Meta.WindowType[name]);
const WINDOW_SIGNALS = [
    'position-changed', 'size-changed', 'workspace-changed', 'shown', 'unmanaged', 'notify::title', 'notify::wm-class',
    'notify::minimized', 'notify::fullscreen', 'notify::maximized-vertically', 'notify::maximized-horizontally',
    'notify::on-all-workspaces', 'notify::window-type',
];
const DISPLAY_SIGNALS = ['window-created', 'restacked', 'notify::focus-window', 'workareas-changed'];
const SPACE_SIGNALS = ['active-workspace-changed', 'notify::n-workspaces', 'workspaces-reordered'];
// GNOME 49 dropped the argument of maximize and unmaximize.
const BOTH_WAYS = Meta.Window.prototype.is_maximized ? [] : [Meta.MaximizeFlags.BOTH];

const rect = ({x, y, width, height}) => ({x, y, w: width, h: height});
const widOf = window => window.get_stable_sequence();

export function windowOf(wid) {
    return global.display.list_all_windows().find(window => widOf(window) === wid);
}

function stateOf(window) {
    if (window.minimized)
        return 'minimized';
    if (window.fullscreen)
        return 'fullscreen';
    return window.maximized_horizontally && window.maximized_vertically ? 'maximized' : 'normal';
}

// Null for what is no app's window, and for one that has yet to be drawn.
function factsOf(window) {
    const frame = window.get_frame_rect();
    if (!KINDS.includes(window.window_type) || !frame.width || !window.get_compositor_private() || !window.get_workspace())
        return null;
    const space = window.on_all_workspaces ? null : window.get_workspace();
    const title = window.title ?? '';
    return {
        wid: widOf(window),
        key: `gnome:${window.get_id()}:${widOf(window)}`,
        app: window.wm_class ?? '',
        pid: window.get_pid(),
        title: title.length > LONGEST_TITLE ? [...title].slice(0, LONGEST_TITLE).join('') : title,
        frame: rect(frame),
        content: rect(window.decorated ? window.frame_rect_to_client_rect(frame) : frame),
        spaces: space ? [space.index()] : [],
        showing: window.showing_on_its_workspace() && (!space || space.active),
        state: stateOf(window),
    };
}

function describeSpace(index) {
    const space = global.workspace_manager.get_workspace_by_index(index);
    // A property also keeps the wrapper, and so the key, alive for as long as the workspace.
    space._latticesKey ??= GLib.uuid_string_random().slice(0, 8);
    return [Meta.prefs_get_workspace_name(index), space._latticesKey];
}

function nameOfMonitor(index) {
    // Only GNOME 49 and later let a script list the connectors.
    const manager = global.backend.get_monitor_manager?.();
    const logical = manager?.get_logical_monitors?.()?.find(each => each.get_number() === index);
    return logical?.get_monitors()[0].get_connector() ?? `Monitor ${index + 1}`;
}

function displays() {
    const space = global.workspace_manager.get_active_workspace();
    return Array.from({length: global.display.get_n_monitors()}, (_, index) => ({
        name: nameOfMonitor(index),
        frame: rect(global.display.get_monitor_geometry(index)),
        visibleFrame: rect(space.get_work_area_for_monitor(index)),
        scale: global.display.get_monitor_scale(index),
    }));
}

function windowAt([x, y]) {
    let actor = global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);
    while (actor && !(actor instanceof Meta.WindowActor))
        actor = actor.get_parent();
    return actor?.meta_window;
}

function pose(window, {frame, state, space}) {
    if (space !== null && !window.on_all_workspaces)
        window.change_workspace_by_index(space, false);
    if (window.minimized && state !== 'minimized')
        window.unminimize();
    if (window.fullscreen && ['normal', 'maximized'].includes(state))
        window.unmake_fullscreen();
    if (frame) {
        if (window.maximized_horizontally || window.maximized_vertically)
            window.unmaximize(...BOTH_WAYS);
        window.move_resize_frame(true, frame.x, frame.y, frame.w, frame.h);
    }
    if (state === 'maximized')
        window.maximize(...BOTH_WAYS);
    else if (state === 'fullscreen')
        window.make_fullscreen();
    else if (state === 'minimized')
        window.minimize();
}

export class Windows {
    constructor(tell) {
        this._tell = tell;
        this._handlers = new Map();
        this._listed = new Map();
        this._stale = new Set();
        this._followed = [];
        this._drew = new Set();
        this._due = 0;
    }

    watch() {
        const everything = () => this._doubt(...this._listed.keys());
        this._connect(global.display, DISPLAY_SIGNALS, () => this._doubt());
        this._connect(global.workspace_manager, SPACE_SIGNALS, everything);
        this._connect(Main.overview, ['showing', 'hidden'], () => this._doubt());
        this._connect(Main.layoutManager, ['monitors-changed'], everything);
        this._report();
    }

    pose({poses}) {
        for (const each of poses) {
            const window = windowOf(each.wid);
            if (window)
                pose(window, each);
        }
        this._report();
    }

    focus({wid}) {
        const window = windowOf(wid);
        if (window)
            Main.activateWindow(window, global.display.get_current_time_roundtrip());
        this._report();
    }

    show({space}) {
        global.workspace_manager.get_workspace_by_index(space)?.activate(global.display.get_current_time_roundtrip());
        this._report();
    }

    restack({wids}) {
        for (const window of [...wids].reverse().map(windowOf).filter(Boolean)) {
            window.unminimize();
            window.raise();
        }
        this._report();
    }

    takes({wid, point}) {
        // The overview, a menu or a dialog of the Shell's own gets the input, whichever window has the focus.
        if (Main.modalCount > 0)
            return false;
        const window = windowOf(wid), taker = point ? windowAt(point) : global.display.focus_window;
        if (!window || !taker)
            return false;
        return taker === window || (!KINDS.includes(taker.window_type) && taker.get_pid() === window.get_pid());
    }

    follow({wids}) {
        this._followed.forEach(actor => this._handlers.has(actor) && this._disconnect(actor));
        this._followed = [...new Set(wids)].map(wid => windowOf(wid)?.get_compositor_private()).filter(Boolean);
        for (const actor of this._followed) {
            const wid = widOf(actor.meta_window);
            this._connect(actor, ['damaged'], () => {
                this._drew.add(wid);
                this._doubt();
            });
            this._handlers.get(actor).push(actor.connect('destroy', () => this._disconnect(actor)));
        }
    }

    close() {
        [...this._handlers.keys()].forEach(source => this._disconnect(source));
        this._putOff();
    }

    _connect(source, signals, handler) {
        this._handlers.set(source, signals.map(signal => source.connect(signal, handler)));
    }

    _disconnect(source) {
        this._handlers.get(source).forEach(id => source.disconnect(id));
        this._handlers.delete(source);
    }

    _doubt(...windows) {
        windows.forEach(window => this._stale.add(window));
        this._due ||= GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
            this._due = 0;
            this._report();
            return GLib.SOURCE_REMOVE;
        });
    }

    _putOff() {
        if (this._due)
            GLib.source_remove(this._due);
        this._due = 0;
    }

    _report() {
        this._putOff();
        const all = global.display.sort_windows_by_stacking(global.display.list_all_windows().filter(each => !each.is_override_redirect()));
        const present = new Set(all);
        for (const window of [...this._listed.keys()].filter(each => !present.has(each))) {
            this._disconnect(window);
            this._listed.delete(window);
        }
        const changed = [];
        for (const window of all.filter(each => this._stale.has(each) || !this._listed.get(each))) {
            if (!this._listed.has(window))
                this._connect(window, WINDOW_SIGNALS, () => this._doubt(window));
            const facts = factsOf(window);
            this._listed.set(window, facts?.wid);
            if (facts)
                changed.push(facts);
        }
        this._stale.clear();
        const spaces = global.workspace_manager;
        this._tell({
            changed,
            order: all.map(window => this._listed.get(window)).filter(Boolean).reverse(),
            // In the overview a window keeps Mutter's focus, but not the keyboard.
            active: Main.overview.visible ? null : this._listed.get(global.display.focus_window) ?? null,
            displays: displays(),
            spaces: Array.from({length: spaces.n_workspaces}, (_, index) => describeSpace(index)),
            space: spaces.get_active_workspace_index(),
            drew: [...this._drew],
        });
        this._drew.clear();
    }
}
