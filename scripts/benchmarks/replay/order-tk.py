"""The order form in Tk, which has no tree. It logs and reorders as the Qt one does, and GTK_THEME tints it."""
import os
import tkinter as tk

arranged = reversed if os.path.exists("reordered") else list
window = tk.Tk()
window.title("Parcels")
window.option_add("*Font", ("DejaVu Sans", 12))
if "GTK_THEME" in os.environ:
    window.tk_setPalette("#a9c4e0")
fields = {}
for row, name in enumerate(arranged(["Recipient", "Weight"])):
    tk.Label(window, text=name).grid(row=row, column=0, padx=16, pady=14, sticky="w")
    fields[name] = tk.Entry(window, width=16)
    fields[name].grid(row=row, column=1, padx=16)


def log(button):
    with open("files/log.txt", "a", encoding="utf-8") as file:
        print(button, fields["Recipient"].get(), fields["Weight"].get(), sep="|", file=file)


for column, name in enumerate(arranged(["Book", "Discard"])):
    tk.Button(window, text=name, command=lambda name=name: log(name)).grid(row=2, column=column, pady=14)
window.mainloop()
