"""Does a regression's maximum likelihood estimate exist, and if not, why?"""
