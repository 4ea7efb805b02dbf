// Asking the person to click.

import Clutter from 'gi://Clutter';
import Meta from 'gi://Meta';

import * as Main from 'resource:///org/gnome/shell/ui/main.js';

let busy = false;

export class Picker {
    // False when someone else is picking.
    begin() {
        if (busy)
            return false;
        busy = true;
        Main.overview.hide();
        this._cover = new Clutter.Actor({reactive: true, width: global.stage.width, height: global.stage.height});
        Main.uiGroup.add_child(this._cover);
        this._grab = Main.pushModal(this._cover);
        global.display.set_cursor?.(Meta.Cursor.CROSSHAIR);
        this._point = new Promise(resolve => {
            this._answer = resolve;
        });
        this._cover.connect('event', (_, event) => {
            const type = event.type();
            if (type === Clutter.EventType.BUTTON_RELEASE)
                this._end(event.get_button() === Clutter.BUTTON_PRIMARY ? event.get_coords().map(Math.floor) : null);
            else if (type === Clutter.EventType.KEY_PRESS && event.get_key_symbol() === Clutter.KEY_Escape)
                this._end(null);
            return Clutter.EVENT_STOP;
        });
        return true;
    }

    // Where the click fell, or null.
    point() {
        return this._point;
    }

    close() {
        this._end(null);
    }

    _end(point) {
        if (!this._cover)
            return;
        busy = false;
        global.display.set_cursor?.(Meta.Cursor.DEFAULT);
        Main.popModal(this._grab);
        this._cover.destroy();
        this._cover = null;
        this._answer(point);
    }
}
