"""The CDKTF app: eight stacks for platform.yaml, or for each file that EKSMITH_CONFIG names."""

from cdktf import App

from stacks import Platform, load_or_exit

configs = load_or_exit()
app = App()
for config in configs:
    Platform(app, config)
app.synth()
