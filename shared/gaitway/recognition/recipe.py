from gaitway.recognition.methods import Description as Description
