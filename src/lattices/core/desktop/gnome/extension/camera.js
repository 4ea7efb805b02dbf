// Pictures, as PNG: the Shell gives a script no way to raw pixels.

import Gio from 'gi://Gio';
import Shell from 'gi://Shell';

import * as Main from 'resource:///org/gnome/shell/ui/main.js';

import {windowOf} from './windows.js';

function picture(begin, finish) {
    const stream = Gio.MemoryOutputStream.new_resizable();
    return new Promise((resolve, reject) => begin(stream, (_, outcome) => {
        try {
            finish(outcome);
            stream.close(null);
            resolve(stream.steal_as_bytes());
        } catch (error) {
            reject(error);
        }
    }));
}

// The overview, the switchers, the magnifier and docks' previews all draw clones. The rest are animations.
function isAstray(window) {
    const actor = window.get_compositor_private();
    if (!actor)
        return false;
    const moved = actor.is_scaled() || actor.translation_x || actor.translation_y || !window.showing_on_its_workspace();
    return actor.has_mapped_clones() || (actor.mapped && Boolean(moved));
}

export class Camera {
    // The Shell's screenshot tool shows stills of the screen and of each window.
    astray({wids}) {
        return Main.screenshotUI.visible || wids.map(windowOf).filter(Boolean).some(isAstray);
    }

    area({x, y, w, h}) {
        const shooter = new Shell.Screenshot();
        return picture(
            (stream, done) => shooter.screenshot_area(x, y, w, h, stream, done),
            outcome => shooter.screenshot_area_finish(outcome));
    }

    pointer() {
        return global.get_pointer().slice(0, 2);
    }

    // Null when the window has closed.
    window({wid}) {
        const window = windowOf(wid);
        const texture = window?.get_compositor_private()?.paint_to_content(window.get_frame_rect())?.get_texture();
        if (!texture)
            return null;
        return picture(
            (stream, done) => Shell.Screenshot.composite_to_stream(texture, 0, 0, -1, -1, 1, null, 0, 0, 1, stream, done),
            outcome => Shell.Screenshot.composite_to_stream_finish(outcome));
    }
}
