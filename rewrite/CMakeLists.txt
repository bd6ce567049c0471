volute_layer(rewrite USES formula machine)
