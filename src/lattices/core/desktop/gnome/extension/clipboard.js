// Reading the clipboard and the primary selection, in any format on offer.

import Gio from 'gi://Gio';
import Meta from 'gi://Meta';
import St from 'gi://St';

const kindOf = primary => primary ? Meta.SelectionType.SELECTION_PRIMARY : Meta.SelectionType.SELECTION_CLIPBOARD;

export class Clipboard {
    constructor() {
        this._selection = global.display.get_selection();
        this._cancellable = new Gio.Cancellable();
    }

    types({primary}) {
        return this._selection.get_mimetypes(kindOf(primary));
    }

    read({mimeType, most, primary}) {
        const stream = Gio.MemoryOutputStream.new_resizable();
        return new Promise((resolve, reject) => {
            this._selection.transfer_async(kindOf(primary), mimeType, most, stream, this._cancellable, (_, outcome) => {
                try {
                    this._selection.transfer_finish(outcome);
                    stream.close(null);
                    resolve(stream.steal_as_bytes());
                } catch (error) {
                    reject(error);
                }
            });
        });
    }

    select({text}) {
        St.Clipboard.get_default().set_text(St.ClipboardType.PRIMARY, text);
    }

    close() {
        this._cancellable.cancel();
    }
}
