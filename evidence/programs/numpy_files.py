import numpy as np

plain = ["1 2.5  3", "", "# a remark", "4\t5 6e1  # and another"]
headed = ["a,b,kind", "1,2.5,cat", " 3, 4 ,dog\n", "5,nan,cat"]
gaps = ["a;b;c", "1;;3", "4;x;6", "", "7;8;9"]


def show(read):
    try:
        table = read()
        print(table.dtype, table.shape, table.tolist())
    except ValueError:
        print("ValueError")


show(lambda: np.loadtxt(plain))
show(lambda: np.loadtxt(plain, usecols=1))
show(lambda: np.loadtxt(plain, usecols=(-1, 0), unpack=True, dtype=np.float32))
show(lambda: np.loadtxt(plain, max_rows=1))
show(lambda: np.loadtxt(plain, max_rows=1, ndmin=2))
show(lambda: np.loadtxt(plain, usecols=0, ndmin=2, dtype=int))
show(lambda: np.loadtxt(plain, dtype=int))
show(lambda: np.loadtxt(["7"]))
show(lambda: np.loadtxt(["7"], ndmin=1))
show(lambda: np.loadtxt(["1 2", "3"]))
show(lambda: np.loadtxt(["1,2", " ", "3,4"], delimiter=","))
show(lambda: np.loadtxt(headed, delimiter=","))
show(lambda: np.loadtxt(headed, delimiter=",", skiprows=1))
show(lambda: np.loadtxt(headed, delimiter=",", skiprows=1, usecols=range(2)))
show(lambda: np.loadtxt(headed, delimiter=",", skiprows=1, usecols=[3]))
show(lambda: np.loadtxt(headed, delimiter=",", skiprows=1, converters={2: ["cat", "dog"].index}))
show(lambda: np.loadtxt(gaps, delimiter=";", skiprows=1))
show(lambda: np.genfromtxt(plain))
show(lambda: np.genfromtxt(headed, delimiter=","))
show(lambda: np.genfromtxt(gaps, delimiter=";", skip_header=1))
show(lambda: np.genfromtxt(gaps, delimiter=";", skip_header=1, skip_footer=1, filling_values=0))
show(lambda: np.genfromtxt(gaps, delimiter=";", skip_header=1, usecols=(-1, 0), unpack=True))
show(lambda: np.genfromtxt(gaps, delimiter=";", skip_header=2, max_rows=1, dtype="float32"))
show(lambda: np.genfromtxt(["1 2", "3"]))
