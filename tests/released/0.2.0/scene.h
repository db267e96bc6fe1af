/* Three lanterns among glass and chrome, in the form of the minimal ray tracer contest.
   The lanterns are brighter than white, so the .ap picture holds values above 255. */
#define DEPTH 5
#define SIZE 512
#define AOV 40
#define NSPHERE 8

AMBIENT = {.03, .035, .06};

/*     x     y      z      r   g   b    radius  kd   ks   kt   kl   ir */
SPHERE = {
      0.,   9., -101.2,   .8, .8, .75,  100.,   .5,  .15, 0.,  0.,  1.,
     -.2,   6.5,  -.42,   1., 1., 1.,   .8,     .02, .12, .88, 0.,  1.5,
      1.5,  9.,   -.1,    1., 1., 1.,   1.1,    .05, .85, 0.,  0.,  1.,
     -1.7,  9.5,  -.3,    .9, .2, .15,  .9,     .8,  .1,  0.,  0.,  1.,
      1.,   5.5,  -.95,   .2, .5, .9,   .3,     .8,  .1,  0.,  0.,  1.,
     -1.6,  7.,   1.7,    1., .7, .3,   .25,    0.,  0.,  0.,  1.3, 1.,
      1.4,  6.,   1.5,    .5, .7, 1.,   .18,    0.,  0.,  0.,  1.1, 1.,
      0.,   12.,  2.6,    .6, 1., .6,   .3,     0.,  0.,  0.,  .5,  1.,
};
