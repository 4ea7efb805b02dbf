"""A GTK 4 window with a user's name and both kinds of password field. Its title tells how many bytes they hold."""

import ctypes

gtk = ctypes.CDLL("libgtk-4.so.1")


def call(name, *arguments, returns=ctypes.c_void_p):
    function = getattr(gtk, name)
    function.restype = returns
    return function(*(ctypes.c_void_p(each) if isinstance(each, int) else each for each in arguments))


@ctypes.CFUNCTYPE(None)
def tell():
    lengths = (len(call("gtk_editable_get_text", each, returns=ctypes.c_char_p)) for each in fields.values())
    call("gtk_window_set_title", window, f"login {' '.join(map(str, lengths))}".encode())


call("gtk_init")
window, column = call("gtk_window_new"), call("gtk_box_new", 1, 4)
fields = {b"User": call("gtk_entry_new"), b"Password": call("gtk_password_entry_new")}
for name in (b"PIN", b"Repeat"):
    fields[name] = call("gtk_entry_new")
    call("gtk_entry_set_visibility", fields[name], 0)
for (name, field), text in zip(fields.items(), (b"", b"hunter2", b"swordfish", b""), strict=True):
    call("gtk_editable_set_text", field, text)
    call("g_signal_connect_data", field, b"changed", tell, 0, 0, 0)
    call("gtk_box_append", column, call("gtk_label_new", name))
    call("gtk_box_append", column, field)
tell()
call("gtk_window_set_child", window, column)
call("gtk_window_present", window)
call("g_main_loop_run", call("g_main_loop_new", 0, 0))
