// One connection. A request is a JSON line, {id, action, ...arguments}. Its answer is {id, result} or {id, error},
// or {id, bytes} and then that many bytes. Lines of {report} come unasked after `windows.watch`, and
// of {key} after `keys.take`.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import * as Config from 'resource:///org/gnome/shell/misc/config.js';

import {Camera} from './camera.js';
import {Clipboard} from './clipboard.js';
import {Hands} from './hands.js';
import {Keys} from './keys.js';
import {Picker} from './picker.js';
import {Windows} from './windows.js';

const PROTOCOL = 1;
const MOST_UNSENT = 1000;

export class Client {
    constructor(connection, onClosed) {
        this._connection = connection;
        this._onClosed = onClosed;
        this._lines = new Gio.DataInputStream({base_stream: connection.input_stream});
        this._cancellable = new Gio.Cancellable();
        this._unsent = [];
        this._parts = {
            shell: {hello: () => ({protocol: PROTOCOL, version: Config.PACKAGE_VERSION})},
            windows: new Windows(report => this._send({report})),
            camera: new Camera(),
            clipboard: new Clipboard(),
            hands: new Hands(),
            keys: new Keys(key => this._send({key})),
            picker: new Picker(),
        };
        this._listen();
    }

    close() {
        if (this._cancellable.is_cancelled())
            return;
        this._cancellable.cancel();
        Object.values(this._parts).forEach(part => part.close?.());
        this._connection.get_socket().close();
        this._onClosed();
    }

    _listen() {
        this._lines.read_line_async(GLib.PRIORITY_DEFAULT, this._cancellable, (lines, outcome) => {
            try {
                const [line] = lines.read_line_finish_utf8(outcome);
                const {id, action, ...parameters} = JSON.parse(line);
                this._serve(id, action, parameters);
                this._listen();
            } catch (_) {
                this.close();
            }
        });
    }

    async _serve(id, action, parameters) {
        try {
            const [part, method] = action.split('.');
            let result = this._parts[part][method](parameters);
            if (result instanceof Promise)
                result = await result;
            if (result instanceof GLib.Bytes)
                this._send({id, bytes: result.get_size()}, result);
            else
                this._send({id, result});
        } catch (error) {
            this._send({id, error: String(error.message)});
        }
    }

    _send(message, ...payload) {
        if (this._cancellable.is_cancelled())
            return;
        let line = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
        const idle = this._unsent.length === 0;
        if (idle)
            line = line.subarray(this._writeWhatFits(line));
        this._unsent.push(...line.length ? [new GLib.Bytes(line)] : [], ...payload);
        if (this._unsent.length > MOST_UNSENT)
            this.close();
        else if (idle && this._unsent.length)
            this._write();
    }

    // At once, since the Shell may paint before it comes to an asynchronous write.
    _writeWhatFits(line) {
        try {
            return this._connection.get_socket().send_with_blocking(line, false, null);
        } catch (_) {
            return 0;
        }
    }

    // Never a blocking write: a client that has stopped reading would freeze the whole desktop.
    _write() {
        const source = Gio.MemoryInputStream.new_from_bytes(this._unsent[0]);
        const flags = Gio.OutputStreamSpliceFlags.CLOSE_SOURCE;
        this._connection.output_stream.splice_async(source, flags, GLib.PRIORITY_DEFAULT, this._cancellable, (stream, outcome) => {
            try {
                stream.splice_finish(outcome);
                this._unsent.shift();
                if (this._unsent.length)
                    this._write();
            } catch (_) {
                this.close();
            }
        });
    }
}
