// A mouse and a keyboard of Mutter's own kind, the ones that it gives to remote desktops.

import Clutter from 'gi://Clutter';
import GLib from 'gi://GLib';

import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import * as KeyboardManager from 'resource:///org/gnome/shell/misc/keyboardManager.js';

const BUTTONS = {0x110: Clutter.BUTTON_PRIMARY, 0x111: Clutter.BUTTON_SECONDARY, 0x112: Clutter.BUTTON_MIDDLE};
const LONGEST_WAIT = 200;
const NOW = 0;

const seat = () => (global.stage.context?.get_backend() ?? Clutter.get_default_backend()).get_default_seat();

// Events pass through Mutter's input thread. The idle monitor is the one thing that hears each of them come out.
function delivered(send) {
    const monitor = global.backend.get_core_idle_monitor();
    return new Promise(resolve => {
        const timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT_IDLE, LONGEST_WAIT, () => {
            monitor.remove_watch(watch);
            resolve();
            return GLib.SOURCE_REMOVE;
        });
        const watch = monitor.add_user_active_watch(() => {
            GLib.source_remove(timer);
            resolve();
        });
        send();
    });
}

export class Hands {
    constructor() {
        this._down = new Set();
        this._queue = Promise.resolve();
    }

    plugIn() {
        this._mouse ??= seat().create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
        this._keyboard ??= seat().create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
    }

    locks() {
        const group = KeyboardManager.getKeyboardManager()._current?.groupIndex ?? 0;
        return [group, seat().get_keymap().get_caps_lock_state()];
    }

    move({x, y}) {
        return this._inTurn([() => this._mouse.notify_absolute_motion(NOW, x, y)]);
    }

    scroll({direction, notches}) {
        const way = Clutter.ScrollDirection[direction.toUpperCase()];
        const notch = () => this._mouse.notify_discrete_scroll(NOW, way, Clutter.ScrollSource.WHEEL);
        return this._inTurn(Array(notches).fill(notch));
    }

    send({strokes}) {
        return this._inTurn(strokes.map(([code, down]) => () => this._stroke(code, down)));
    }

    // As an input method does. False when no text field has asked for one.
    async commit({text}) {
        await this._queue;
        if (!Main.inputMethod.currentFocus)
            return false;
        Main.inputMethod.commit(text);
        return true;
    }

    // The devices are left to the garbage collector. Disposing of one while Mutter's input thread still has events of
    // it to send crashes the Shell.
    close() {
        this._closed = true;
        [...this._down].forEach(code => this._stroke(code, false));
    }

    _inTurn(steps) {
        this.plugIn();
        const done = steps.reduce((before, step) => before.then(() => this._closed || delivered(step)), this._queue);
        this._queue = done.catch(() => {});
        return done.then(() => null);
    }

    _stroke(code, down) {
        if (down === this._down.has(code))
            return;
        this._down[down ? 'add' : 'delete'](code);
        if (code in BUTTONS)
            this._mouse.notify_button(NOW, BUTTONS[code], Number(down));
        else
            this._keyboard.notify_key(NOW, code, Number(down));
    }
}
