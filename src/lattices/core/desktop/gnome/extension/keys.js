// Hotkeys. Mutter refuses an accelerator that GNOME or another program has.

import Clutter from 'gi://Clutter';
import Meta from 'gi://Meta';
import Shell from 'gi://Shell';

import * as Main from 'resource:///org/gnome/shell/ui/main.js';

export class Keys {
    constructor(tell) {
        this._tell = tell;
        this._actions = new Map();
        this._wanted = {};
    }

    // `wanted` has, for each accelerator, whether its release matters. Returns those that were refused.
    take({wanted}) {
        this._listening ??= global.display.connect('accelerator-activated', (_, action) => this._pressed(action));
        this._wanted = wanted;
        for (const [accelerator, action] of [...this._actions]) {
            if (accelerator in wanted)
                continue;
            Main.wm.allowKeybinding(Meta.external_binding_name_for_action(action), Shell.ActionMode.NONE);
            global.display.ungrab_accelerator(action);
            this._actions.delete(accelerator);
        }
        for (const accelerator of Object.keys(wanted).filter(each => !this._actions.has(each))) {
            const action = global.display.grab_accelerator(accelerator, Meta.KeyBindingFlags.IGNORE_AUTOREPEAT);
            if (action === Meta.KeyBindingAction.NONE)
                continue;
            const modes = Shell.ActionMode.NORMAL | Shell.ActionMode.OVERVIEW;
            Main.wm.allowKeybinding(Meta.external_binding_name_for_action(action), modes);
            this._actions.set(accelerator, action);
        }
        return Object.keys(wanted).filter(each => !this._actions.has(each));
    }

    close() {
        this._release();
        if (!this._listening)
            return;
        this.take({wanted: {}});
        global.display.disconnect(this._listening);
    }

    _pressed(action) {
        const [accelerator] = [...this._actions].find(each => each[1] === action) ?? [];
        if (!accelerator)
            return;
        this._release();
        if (this._wanted[accelerator])
            this._awaitRelease(accelerator);
        else
            Main.overview.hide();
        this._tell([accelerator, true]);
    }

    // Mutter tells of no release, so the keyboard is ours until any key comes up.
    _awaitRelease(accelerator) {
        const actor = new Clutter.Actor({reactive: true});
        Main.uiGroup.add_child(actor);
        this._held = {accelerator, actor, grab: Main.pushModal(actor)};
        actor.connect('event', (_, event) => {
            if ([Clutter.EventType.KEY_RELEASE, Clutter.EventType.BUTTON_PRESS].includes(event.type()))
                this._release();
            return Clutter.EVENT_STOP;
        });
    }

    _release() {
        if (!this._held)
            return;
        const {accelerator, actor, grab} = this._held;
        this._held = null;
        Main.popModal(grab);
        actor.destroy();
        this._tell([accelerator, false]);
    }
}
