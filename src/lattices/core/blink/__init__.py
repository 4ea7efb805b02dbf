"""Blink's windows. Only the Blink process imports these modules, since they load Qt."""
