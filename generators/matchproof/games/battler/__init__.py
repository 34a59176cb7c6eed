"""Teams of three trade blows, with weather, speed tricks and one power-up a battle."""
