# A stock counter in Tk, which has no accessibility tree. Save writes stock.txt.
wm title . Stock
option add *font {{DejaVu Sans} 12}
set count 0
set status "Nothing counted"

label .caption -text Product
entry .product -textvariable product
# A button with no words, which only its picture can find.
canvas .more -width 40 -height 40 -background white -highlightthickness 0
.more create line 8 20 32 20 -width 6 -fill darkgreen
.more create line 20 8 20 32 -width 6 -fill darkgreen
bind .more <Button-1> {set status "Counted [incr count] boxes"}
label .status -textvariable status
button .save -text Save -command {
  set file [open stock.txt w]
  puts $file "$product: $count"
  close $file
}

grid .caption .product .more -padx 12 -pady 12
grid x .status .save -padx 12 -pady 12
