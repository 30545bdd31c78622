import click
demo=click.Command('demo')
init=click.Command('init')
status=click.Command('status')
pull=click.Command('pull')
