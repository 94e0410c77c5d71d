"""The parts of drive.py. They share no code with src/drive/sim, so each model checks the other."""
