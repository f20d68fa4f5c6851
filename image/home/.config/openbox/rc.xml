<?xml version="1.0" encoding="UTF-8"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <focus>
    <focusNew>yes</focusNew>
    <followMouse>no</followMouse>
  </focus>

  <placement>
    <policy>Smart</policy>
    <center>yes</center>
  </placement>

  <!-- A dragged window goes exactly where the pointer takes it. -->
  <resistance>
    <strength>0</strength>
    <screen_edge_strength>0</screen_edge_strength>
  </resistance>

  <resize>
    <popupShow>Never</popupShow>
  </resize>

  <desktops>
    <number>1</number>
    <popupTime>0</popupTime>
  </desktops>

  <theme>
    <name>Deskhand</name>
    <titleLayout>NLIMC</titleLayout>
    <animateIconify>no</animateIconify>
    <font place="ActiveWindow"><name>DejaVu Sans</name><size>10</size><weight>bold</weight></font>
    <font place="InactiveWindow"><name>DejaVu Sans</name><size>10</size><weight>bold</weight></font>
    <font place="MenuHeader"><name>DejaVu Sans</name><size>10</size><weight>bold</weight></font>
    <font place="MenuItem"><name>DejaVu Sans</name><size>10</size></font>
    <font place="ActiveOnScreenDisplay"><name>DejaVu Sans</name><size>10</size></font>
    <font place="InactiveOnScreenDisplay"><name>DejaVu Sans</name><size>10</size></font>
  </theme>

  <menu>
    <file>menu.xml</file>
    <manageDesktops>no</manageDesktops>
  </menu>

  <!-- Keep this list short: openbox grabs every binding again whenever typing changes the keymap. -->
  <keyboard>
    <keybind key="A-Tab"><action name="NextWindow"/></keybind>
    <keybind key="A-S-Tab"><action name="PreviousWindow"/></keybind>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="W-d"><action name="ToggleShowDesktop"/></keybind>
    <keybind key="W-Up"><action name="Maximize"/></keybind>
  </keyboard>

  <!-- Nothing is bound to the wheel or to a modified click, so those always reach the app. -->
  <mouse>
    <dragThreshold>4</dragThreshold>
    <doubleClickTime>400</doubleClickTime>
    <screenEdgeWarpTime>0</screenEdgeWarpTime>

    <context name="Client Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Middle" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Iconify">
      <mousebind button="Left" action="Click"><action name="Iconify"/></mousebind>
    </context>
    <context name="Maximize">
      <mousebind button="Left" action="Click">
        <action name="Focus"/><action name="Raise"/><action name="ToggleMaximize"/>
      </mousebind>
    </context>
    <context name="Close">
      <mousebind button="Left" action="Click"><action name="Close"/></mousebind>
    </context>
    <context name="Root">
      <mousebind button="Right" action="Press"><action name="ShowMenu"><menu>root-menu</menu></action></mousebind>
    </context>
  </mouse>

  <!-- The same window opens in the same place every time, whatever else is on the screen. -->
  <applications>
    <application type="normal">
      <focus>yes</focus>
      <position force="yes"><x>center</x><y>center</y></position>
    </application>
    <application type="dialog">
      <focus>yes</focus>
    </application>
  </applications>
</openbox_config>
