"""Signals that settle rooms which look alike: RFID tags, Bluetooth beacons and Wi-Fi names."""
