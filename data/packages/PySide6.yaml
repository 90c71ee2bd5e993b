# Qt opens a platform plug-in when the application starts. The one for X11 needs libraries that the wheels leave to the
# system.
# Source: the wheels of 6.
format: 1
title: PySide6
distributions: [pyside6, pyside6-essentials]
parts: [pyside6-addons, shiboken6]
gpu: none

loads:
  - at: first-use
    when: {os: linux, loaded: "libQt?Gui.so*"}
    unless: {env.QT_QPA_PLATFORM: ["offscreen*", "minimal*", "wayland*", "vnc*", "eglfs*", "linuxfb*"]}
    open: "Qt*/plugins/platforms/libqxcb.so"
    for: a window on X11
    failure: warning
    error: Could not load the Qt platform plugin "xcb" even though it was found

tests:
  - name: Qt
    needs: nothing
    run: |
      from PySide6 import QtCore
      QtCore.qVersion()
