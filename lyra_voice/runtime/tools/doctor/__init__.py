"""The checks of `lyra doctor`. None downloads anything, or changes a setting."""
