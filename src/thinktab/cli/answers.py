import click
share=click.Command('share')
show=click.Command('show')
explain=click.Command('explain')
reconcile=click.Command('reconcile')
report=click.Command('report')
query=click.Command('query')
export=click.Command('export')
