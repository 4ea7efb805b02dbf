// Lets Lattices list, move and picture windows, and send input. It listens on a socket that only this user's
// unsandboxed programs can reach. The session bus would not do: a Flatpak that may talk to the Shell reaches all of it.
// The Shell switches the extension off while the screen is locked.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Meta from 'gi://Meta';

import {Client} from './client.js';

export default class Lattices {
    enable() {
        if (Meta.is_wayland_compositor?.() === false)
            return;
        const folder = `${GLib.get_user_runtime_dir()}/lattices`;
        GLib.mkdir_with_parents(folder, 0o700);
        Gio.File.new_for_path(folder).set_attribute_uint32('unix::mode', 0o700, Gio.FileQueryInfoFlags.NONE, null);
        this._path = `${folder}/gnome-${GLib.path_get_basename(GLib.getenv('WAYLAND_DISPLAY'))}`;
        GLib.unlink(this._path);

        this._clients = new Set();
        this._service = new Gio.SocketService();
        this._service.add_address(
            Gio.UnixSocketAddress.new(this._path), Gio.SocketType.STREAM, Gio.SocketProtocol.DEFAULT, null);
        this._service.connect('incoming', (_, connection) => {
            const client = new Client(connection, () => this._clients.delete(client));
            this._clients.add(client);
            return true;
        });
        // A daemon that lost its hotkeys to the lock screen watches for this.
        GLib.file_set_contents(`${folder}/back`, '');
    }

    disable() {
        if (!this._service)
            return;
        this._service.stop();
        this._service.close();
        this._service = null;
        GLib.unlink(this._path);
        this._clients.forEach(client => client.close());
    }
}
